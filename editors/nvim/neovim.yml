# Neovim's globals, for selene. lua-language-server checks how they are used.
base: lua51
globals:
  vim:
    any: true
  assert:
    any: true
