-- Calls the server's commands (docs/language-server.md).
local M = {}

M.name = 'sbx_ls'
M.install_hint =
  'Install it with `go install github.com/sbx-ls/sbx-ls/cmd/sbx-ls@latest`, or set `cmd`: see :help sbx_ls-setup.'

local start_timeout_ms = 10000

---@param message string
---@param level? integer
function M.tell(message, level)
  vim.notify('sbx-ls: ' .. message, level or vim.log.levels.ERROR)
end

---@return vim.lsp.Client?
function M.running()
  return vim.iter(vim.lsp.get_clients({ name = M.name })):find(function(client)
    return not client:is_stopped()
  end)
end

---Tells the one server about a further project.
---@param client vim.lsp.Client
---@param path string
function M.add_folder(client, path)
  local folder = { uri = vim.uri_from_fname(path), name = path }
  client.workspace_folders = client.workspace_folders or {}
  if not vim.iter(client.workspace_folders):any(function(known)
    return known.uri == folder.uri
  end) then
    table.insert(client.workspace_folders, folder)
    client:notify('workspace/didChangeWorkspaceFolders', { event = { added = { folder }, removed = {} } })
  end
end

---Returns the client, and starts it if no config file has been opened yet.
---@return vim.lsp.Client?
local function client_for_command()
  local config = vim.tbl_extend('force', vim.lsp.config[M.name], { root_dir = vim.fn.getcwd() })
  if type(config.cmd) == 'table' and vim.fn.executable(config.cmd[1]) == 0 then
    return M.tell(('%s was not found. %s'):format(config.cmd[1], M.install_hint))
  end
  local id = vim.lsp.start(config, { attach = false, reuse_client = config.reuse_client })
  local client = id and vim.lsp.get_client_by_id(id)
  local ready = client
    and vim.wait(start_timeout_ms, function()
      return client.initialized or client:is_stopped()
    end, 5)
  if not client or not ready or client:is_stopped() then
    return M.tell('the server did not start. See :checkhealth sbx_ls.')
  end
  return client
end

---The policy that the current buffer is about: its config file, or else the current folder.
---@return lsp.URI
function M.subject()
  if vim.b.sbx_ls_subject then
    return vim.b.sbx_ls_subject
  elseif require('sbx_ls.files').is_ours(vim.api.nvim_buf_get_name(0), vim.bo.filetype) then
    return vim.uri_from_bufnr(0)
  end
  return vim.uri_from_fname(vim.fn.getcwd())
end

---@param client vim.lsp.Client
---@param command string without the `sbx-ls.` prefix
---@param argument table
---@param handler fun(err: lsp.ResponseError?, result: any)
function M.request(client, command, argument, handler)
  client:request('workspace/executeCommand', { command = 'sbx-ls.' .. command, arguments = { argument } }, handler)
end

---Runs a command for the user, who is told if it is refused.
---@param command string
---@param argument table
---@param on_result? fun(result: any)
function M.execute(command, argument, on_result)
  local client = client_for_command()
  if not client then
    return
  end
  M.request(client, command, argument, function(err, result)
    if err then
      M.tell(err.message)
    elseif on_result then
      on_result(result)
    end
  end)
end

return M
