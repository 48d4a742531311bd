if vim.g.loaded_sbx_ls then
  return
end
vim.g.loaded_sbx_ls = true

-- Not `on_attach`, which would replace the user's own.
vim.api.nvim_create_autocmd('LspAttach', {
  group = vim.api.nvim_create_augroup('sbx_ls', {}),
  callback = function(event)
    local client = vim.lsp.get_client_by_id(event.data.client_id)
    if client and client.name == 'sbx_ls' then
      require('sbx_ls.server').add_folder(client, require('sbx_ls.files').root(vim.api.nvim_buf_get_name(event.buf)))
    end
  end,
})

local define = vim.api.nvim_create_user_command

---Calls a server command about the current buffer's policy.
---@param command string
---@param argument table
local function execute(command, argument)
  local server = require('sbx_ls.server')
  server.execute(command, vim.tbl_extend('error', argument, { uri = server.subject() }))
end

---@param view sbx_ls.View
local function show(view)
  return function()
    execute('show', { view = view })
  end
end

define('SbxExplain', show('explain'), { desc = 'Show the effective permissions' })
define('SbxSbpl', show('sbpl'), { desc = 'Show the Seatbelt profile' })
define('SbxDiff', show('diff'), { desc = 'Show how the permissions changed since the last commit' })

define('SbxCan', function(call)
  require('sbx_ls.can').ask(call.args)
end, {
  desc = 'Ask whether the agent may read, write, connect or run',
  nargs = '+',
  complete = function(word, line)
    return require('sbx_ls.can').complete(word, line)
  end,
})

define('SbxRun', function(call)
  if call.args == '' then
    execute('runTyped', { harden = call.bang })
  else
    execute('run', { command = { 'sh', '-c', call.args }, harden = call.bang, show = true })
  end
end, {
  desc = 'Run a command in the sandbox; with ! secrets are hidden too',
  nargs = '*',
  bang = true,
  complete = 'shellcmdline',
})

define('SbxHarden', function()
  execute('harden', {})
end, { desc = 'Write the boundary into this config' })

define('SbxAudit', function()
  execute('audit', { show = true })
end, { desc = 'Check how well the agent is contained' })

define('SbxCancel', function()
  require('sbx_ls.run').cancel_all()
end, { desc = 'Stop the commands that are running in the sandbox' })
