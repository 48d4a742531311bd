-- The command line that starts the server.
local M = {}

---@class sbx_ls.Remote
---@field address string HOST:PORT of `sbx-ls serve --listen`
---@field token_file? string without it the token comes from $SBX_LS_TOKEN
---@field tls? boolean use TLS on loopback too
---@field ca_file? string trust only the certificates in this PEM file

---@param remote? sbx_ls.Remote
---@return string[]
function M.build(remote)
  if not remote then
    return { 'sbx-ls', 'serve' }
  end
  vim.validate('vim.g.sbx_ls_remote.address', remote.address, 'string')
  local argv = { 'sbx-ls', 'connect', remote.address }
  if remote.token_file then
    vim.list_extend(argv, { '--token-file', vim.fs.abspath(remote.token_file) })
  end
  if remote.tls then
    table.insert(argv, '--tls')
  end
  if remote.ca_file then
    vim.list_extend(argv, { '--tls-ca', vim.fs.abspath(remote.ca_file) })
  end
  return argv
end

return M
