-- Drives Neovim as a user would. Everything waits for a condition, never for a time.
local M = {}

local timeout_ms = 60000

---What was shown through vim.notify, and the questions that were asked.
---@type string[]
M.messages = {}

---Waits until `read` returns text that holds `wanted`.
---@param wanted string
---@param read fun(): string
---@return string
function M.expect(wanted, read)
  local text
  local found = vim.wait(timeout_ms, function()
    text = read()
    return text:find(wanted, 1, true) ~= nil
  end, 20)
  assert(found, ('wanted %q in:\n%s\nmessages: %s'):format(wanted, vim.trim(text), M.told()))
  return text
end

---@param what string
---@param condition fun(): boolean
function M.wait(what, condition)
  assert(vim.wait(timeout_ms, condition, 20), ('never happened: %s\nmessages: %s'):format(what, M.told()))
end

---@return string
function M.told()
  return table.concat(M.messages, '\n') .. vim.fn.execute('messages')
end

---@return string
function M.findings()
  local lines = vim.tbl_map(function(finding)
    return ('%d: %s'):format(finding.lnum + 1, finding.message)
  end, vim.diagnostic.get(0))
  return #lines > 0 and table.concat(lines, '\n') or 'no findings'
end

---Reads the windows whose buffer name starts with `prefix`.
---@param prefix string
---@return fun(): string
function M.window(prefix)
  return function()
    local lines = {}
    for _, window in ipairs(vim.api.nvim_list_wins()) do
      local bufnr = vim.api.nvim_win_get_buf(window)
      if vim.startswith(vim.api.nvim_buf_get_name(bufnr), prefix) then
        vim.list_extend(lines, vim.api.nvim_buf_get_lines(bufnr, 0, -1, false))
      end
    end
    return table.concat(lines, '\n')
  end
end

---@param path string
---@return vim.lsp.Client
function M.open(path)
  vim.cmd.edit(vim.fn.fnameescape(path))
  M.wait('attaching to ' .. path, function()
    return #vim.lsp.get_clients({ bufnr = 0 }) > 0
  end)
  return vim.lsp.get_clients({ bufnr = 0 })[1]
end

---Replaces the current buffer's text, without saving it.
---@param ... string
function M.write(...)
  vim.api.nvim_buf_set_lines(0, 0, -1, false, { ... })
end

---@param keys string
function M.press(keys)
  vim.api.nvim_feedkeys(vim.keycode(keys), 'mtx', false)
end

---How the entries to pick from menus start. Each is used once, and other menus are dismissed.
---@type string[]
M.choices = {}

---@type string?
M.typed = nil

---@param title string
function M.code_action(title)
  table.insert(M.choices, title)
  vim.lsp.buf.code_action()
end

---Calls `start`, and returns the exit code of the run that it causes.
---@param start fun()
---@return integer
function M.run(start)
  local exit_code
  vim.api.nvim_create_autocmd('User', {
    pattern = 'SbxRunEnded',
    once = true,
    callback = function(event)
      exit_code = event.data.exit_code
    end,
  })
  start()
  M.wait('the end of the run', function()
    return exit_code ~= nil
  end)
  return exit_code
end

---@diagnostic disable: duplicate-set-field
vim.notify = function(message)
  table.insert(M.messages, message)
end

vim.ui.input = function(_, on_confirm)
  on_confirm(M.typed)
end

-- Code actions and the server's questions both end up here.
vim.fn.inputlist = function(lines)
  vim.list_extend(M.messages, lines)
  for _, line in ipairs(lines) do
    for index, words in ipairs(M.choices) do
      local number = line:match('^(%d+): ' .. vim.pesc(words))
      if number then
        table.remove(M.choices, index)
        return tonumber(number)
      end
    end
  end
  return 0
end

return M
