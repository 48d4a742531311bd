-- Previews in a split, which follow edits.
local server = require('sbx_ls.server')
local split = require('sbx_ls.split')

local M = {}

---@alias sbx_ls.View 'explain'|'sbpl'|'diff'

---@class sbx_ls.Preview
---@field bufnr integer
---@field requests integer counts requests, so that a late answer cannot replace a newer one
---@field origins table<integer, sbx_ls.Origin> by line

---@type table<sbx_ls.View, sbx_ls.Preview>
local previews = {}

local filetypes = { explain = 'sbxexplain', sbpl = 'sbpl', diff = 'diff' }
local marks = vim.api.nvim_create_namespace('sbx_ls.preview')
local columns_for_side_by_side = 120

---@param preview sbx_ls.Preview
---@param page sbx_ls.Page
local function display(preview, page)
  local bufnr = preview.bufnr
  vim.bo[bufnr].modifiable = true
  vim.api.nvim_buf_set_lines(bufnr, 0, -1, false, page.lines)
  vim.bo[bufnr].modifiable = false
  vim.api.nvim_buf_clear_namespace(bufnr, marks, 0, -1)
  for _, mark in ipairs(page.marks) do
    vim.api.nvim_buf_set_extmark(bufnr, marks, mark.row, mark.from, { end_col = mark.to, hl_group = mark.group })
  end
  preview.origins = page.origins
end

---@param client vim.lsp.Client
---@param view sbx_ls.View
local function fetch(client, view)
  local preview = previews[view]
  preview.requests = preview.requests + 1
  local request = preview.requests
  local argument = { uri = vim.b[preview.bufnr].sbx_ls_subject, format = view == 'explain' and 'json' or nil }
  server.request(client, view, argument, function(err, result)
    if previews[view] ~= preview or preview.requests ~= request then
      return
    end
    local page = require('sbx_ls.page')
    if err or view ~= 'explain' then
      display(preview, page.plain(err and err.message or result.text))
    else
      local width = vim.fn.winwidth(vim.fn.win_findbuf(preview.bufnr)[1] or 0)
      display(preview, page.permissions(result.preview, width))
    end
  end)
end

---@param preview sbx_ls.Preview
local function go_to_origin(preview)
  local origin = preview.origins[vim.fn.line('.')]
  if origin then
    local bufnr = vim.fn.bufadd(origin.file)
    vim.bo[bufnr].buflisted = true
    if vim.fn.win_gotoid(vim.fn.bufwinid(bufnr)) == 0 then
      vim.cmd.wincmd('p')
      vim.cmd.buffer(bufnr)
    end
    vim.fn.cursor(origin.line, 1)
  end
end

---@param view sbx_ls.View
---@return sbx_ls.Preview
local function create(view)
  local bufnr = split.scratch()
  local preview = { bufnr = bufnr, requests = 0, origins = {} }
  vim.api.nvim_buf_set_name(bufnr, 'sbx-ls://' .. view)
  vim.bo[bufnr].bufhidden = 'wipe'
  vim.bo[bufnr].filetype = filetypes[view]
  split.map(bufnr, '<CR>', function()
    go_to_origin(preview)
  end, 'Go to the line that causes this')
  vim.api.nvim_create_autocmd('BufUnload', {
    buffer = bufnr,
    callback = function()
      previews[view] = nil
    end,
  })
  return preview
end

---Handles `sbx-ls/show`.
---@param params { uri: lsp.URI, view: sbx_ls.View }
---@param context lsp.HandlerContext
function M.show(params, context)
  local preview = previews[params.view] or create(params.view)
  previews[params.view] = preview
  vim.b[preview.bufnr].sbx_ls_subject = params.uri
  local wide = vim.api.nvim_win_get_width(0) >= columns_for_side_by_side
  local window = split.open(preview.bufnr, { split = wide and 'right' or 'below' })
  vim.wo[window][0].linebreak, vim.wo[window][0].breakindent = true, true
  fetch(assert(vim.lsp.get_client_by_id(context.client_id)), params.view)
end

---Handles `sbx-ls/stale`. The diff stays as it is, since it takes git and editing runs nothing.
function M.refresh()
  local client = server.running()
  for view, preview in pairs(previews) do
    if not client then
      display(preview, require('sbx_ls.page').plain('The server has stopped.'))
    elseif view ~= 'diff' then
      fetch(client, view)
    end
  end
end

vim.api.nvim_create_autocmd('WinResized', {
  group = vim.api.nvim_create_augroup('sbx_ls.preview', {}),
  callback = function()
    if previews.explain and vim.list_contains(vim.v.event.windows or {}, vim.fn.bufwinid(previews.explain.bufnr)) then
      M.refresh()
    end
  end,
})

return M
