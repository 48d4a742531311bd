vim.filetype.add({
  extension = { sb = 'sbpl', sbpl = 'sbpl' },
  pattern = {
    -- Returning nothing leaves other programs' .rules files to Neovim.
    ['.*%.rules'] = function(path, bufnr)
      local opening = bufnr and table.concat(vim.api.nvim_buf_get_lines(bufnr, 0, 100, false), '\n') or ''
      if require('sbx_ls.files').is_codex_rules(path) or opening:find('prefix_rule(', 1, true) then
        return 'codexrules'
      end
    end,
  },
})
