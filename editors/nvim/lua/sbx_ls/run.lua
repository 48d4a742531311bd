-- The output of runs, live in a terminal buffer.
local split = require('sbx_ls.split')

local M = {}

---@class sbx_ls.Run
---@field bufnr integer
---@field channel integer
---@field client_id integer
---@field cancel fun()

---@type table<lsp.ProgressToken, sbx_ls.Run>
local active = {}

---The buffer of the last run that ended, whose window the next one takes.
---@type integer?
local finished

local ctrl_c = '\3'

---@param bufnr integer
---@return integer window
local function place(bufnr)
  local previous = finished
  finished = nil
  if previous and vim.api.nvim_buf_is_valid(previous) then
    vim.api.nvim_buf_delete(previous, { force = true })
  end
  return split.open(bufnr, { split = 'below', win = -1, height = math.max(8, math.floor(vim.o.lines / 3)) })
end

---Handles `sbx-ls/runStarted`.
---@param params { token: lsp.ProgressToken, title: string }
---@param context lsp.HandlerContext
function M.started(params, context)
  local client = assert(vim.lsp.get_client_by_id(context.client_id))
  local function cancel()
    if active[params.token] then
      client:notify('window/workDoneProgress/cancel', { token = params.token })
    end
  end
  local bufnr = split.scratch()
  vim.b[bufnr].sbx_ls_subject = require('sbx_ls.server').subject()
  local window = place(bufnr)
  local channel = vim.api.nvim_open_term(bufnr, {
    on_input = function(_, _, _, keys)
      if keys:find(ctrl_c, 1, true) then
        vim.schedule(cancel)
      end
    end,
  })
  active[params.token] = { bufnr = bufnr, channel = channel, client_id = client.id, cancel = cancel }
  vim.api.nvim_buf_set_name(bufnr, 'sbx-ls://run/' .. bufnr)
  vim.wo[window][0].winbar = vim.fn.strtrans(params.title):gsub('%%', '%%%%')
  -- A terminal window follows its output while the cursor is on the last line.
  vim.api.nvim_win_set_cursor(window, { vim.api.nvim_buf_line_count(bufnr), 0 })
  split.map(bufnr, '<C-c>', cancel, 'Stop the command')
  vim.api.nvim_create_autocmd('BufUnload', { buffer = bufnr, callback = cancel })
end

---Handles `sbx-ls/output`.
---@param params { token: lsp.ProgressToken, text: string }
function M.output(params)
  local run = active[params.token]
  if run and vim.api.nvim_buf_is_loaded(run.bufnr) then
    vim.api.nvim_chan_send(run.channel, params.text)
  end
end

---Handles `sbx-ls/runEnded`.
---@param params { token: lsp.ProgressToken, exitCode?: integer }
function M.ended(params)
  local run = active[params.token]
  active[params.token] = nil
  if run then
    finished = run.bufnr
    vim.api.nvim_exec_autocmds(
      'User',
      { pattern = 'SbxRunEnded', data = { buf = run.bufnr, exit_code = params.exitCode } }
    )
  end
end

---Ends the runs of a server that has stopped.
---@param client_id integer
function M.abandon(client_id)
  for token, run in pairs(active) do
    if run.client_id == client_id then
      M.output({ token = token, text = '\nsbx-ls: the server stopped during this run\n' })
      M.ended({ token = token })
    end
  end
end

function M.cancel_all()
  for _, run in pairs(active) do
    run.cancel()
  end
end

return M
