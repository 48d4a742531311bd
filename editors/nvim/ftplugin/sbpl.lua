vim.bo.commentstring = '; %s'
vim.bo.lisp = true
vim.b.undo_ftplugin = 'setlocal commentstring< lisp<'
