" Codex's rules are Starlark, which reads as Python.
if !exists('b:current_syntax')
  runtime! syntax/python.vim
  let b:current_syntax = 'codexrules'
endif
