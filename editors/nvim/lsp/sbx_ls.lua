---@brief
---
--- https://github.com/sbx-ls/sbx-ls
---
--- Language server for the sandbox configuration of coding agents: Codex, Claude Code and
--- sandbox-runtime. See `:help sbx_ls`.

local files = require('sbx_ls.files')

---@param module string
---@param name string
---@return lsp.Handler
local function handled_by(module, name)
  return function(_, params, context)
    return require(module)[name](params, context)
  end
end

---@type vim.lsp.Config
return {
  cmd = require('sbx_ls.command').build(vim.g.sbx_ls_remote),
  filetypes = { 'toml', 'json', 'jsonc', 'codexrules', 'starlark', 'bzl', 'sbpl', 'scheme' },
  root_dir = function(bufnr, on_dir)
    local path = vim.api.nvim_buf_get_name(bufnr)
    if files.is_ours(path, vim.bo[bufnr].filetype) then
      on_dir(files.root(path))
    end
  end,
  -- One server sees every layer, so an unsaved edit of one shows in the others.
  reuse_client = function(client, config)
    return client.name == config.name and not client:is_stopped()
  end,
  on_exit = vim.schedule_wrap(function(_, _, client_id)
    require('sbx_ls.run').abandon(client_id)
    require('sbx_ls.preview').refresh()
  end),
  capabilities = {
    -- Findings are pushed because Neovim 0.11 cannot be told to pull them again.
    experimental = { ['sbx-ls'] = { prompt = true, previews = true, terminal = true, push = true } },
  },
  handlers = {
    ['window/showMessageRequest'] = handled_by('sbx_ls.prompt', 'choose'),
    ['sbx-ls/prompt'] = handled_by('sbx_ls.prompt', 'input'),
    ['sbx-ls/show'] = handled_by('sbx_ls.preview', 'show'),
    ['sbx-ls/stale'] = handled_by('sbx_ls.preview', 'refresh'),
    ['sbx-ls/runStarted'] = handled_by('sbx_ls.run', 'started'),
    ['sbx-ls/output'] = handled_by('sbx_ls.run', 'output'),
    ['sbx-ls/runEnded'] = handled_by('sbx_ls.run', 'ended'),
  },
}
