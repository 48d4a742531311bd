-- :checkhealth sbx_ls
local server = require('sbx_ls.server')

local M = {}

local timeout_ms = 30000

---@param argv string[]
---@return boolean ok
---@return string output
local function run(argv)
  local done = vim.system(argv, { text = true, timeout = timeout_ms }):wait()
  return done.code == 0, vim.trim(done.stdout .. done.stderr)
end

---@param argv string[]
---@param restricted boolean?
local function check_program(argv, restricted)
  if vim.fn.executable(argv[1]) == 0 then
    return vim.health.error(argv[1] .. ' was not found', server.install_hint)
  end
  local works, version = run({ argv[1], '--version' })
  if not works then
    return vim.health.error(argv[1] .. ' does not run: ' .. version, server.install_hint)
  end
  vim.health.ok(('%s (%s)'):format(version, vim.fn.exepath(argv[1])))
  if argv[2] == 'connect' then
    return vim.health.info(('The backend is at %s. Run `sbx-ls doctor` there to test its sandbox.'):format(argv[3]))
  elseif restricted then
    return vim.health.info('Running is switched off by `restricted`.')
  end
  local confines, report = run({ argv[1], 'doctor' })
  if confines then
    vim.health.ok('The sandbox works:\n' .. report)
  else
    vim.health.warn(':SbxRun may not work here:\n' .. report)
  end
end

function M.check()
  vim.health.start('sbx-ls')
  if vim.fn.has('nvim-0.11') == 0 then
    return vim.health.error('Neovim 0.11 or later is needed')
  end
  local config = vim.lsp.config[server.name]
  local cmd = config.cmd
  if type(cmd) == 'table' then
    check_program(cmd, vim.tbl_get(config, 'init_options', 'restricted'))
  end
  local client = server.running()
  if client then
    vim.health.ok(('The server is running. Attached buffers: %d'):format(vim.tbl_count(client.attached_buffers)))
  elseif vim.lsp.is_enabled and not vim.lsp.is_enabled(server.name) then
    vim.health.warn('The server is not enabled', "Add vim.lsp.enable('sbx_ls') to your init.lua.")
  else
    vim.health.info('The server is not running. It starts when you open a file of :help sbx_ls-files.')
  end
end

return M
