-- The windows that previews and output appear in.
local M = {}

---Shows a buffer in a split, unless this tab already does. The cursor stays where it is.
---@param bufnr integer
---@param place vim.api.keyset.win_config
---@return integer window
function M.open(bufnr, place)
  local window = vim.fn.bufwinid(bufnr)
  if window == -1 then
    window = vim.api.nvim_open_win(bufnr, false, place)
    local options = vim.wo[window][0]
    options.number, options.relativenumber, options.signcolumn = false, false, 'no'
    options.spell, options.list, options.foldenable = false, false, false
  end
  return window
end

---@param bufnr integer
---@param keys string
---@param action string|function
---@param description string
function M.map(bufnr, keys, action, description)
  vim.keymap.set('n', keys, action, { buffer = bufnr, nowait = true, desc = description })
end

---@return integer bufnr
function M.scratch()
  local bufnr = vim.api.nvim_create_buf(false, true)
  M.map(bufnr, 'q', '<Cmd>close<CR>', 'Close this window')
  return bufnr
end

return M
