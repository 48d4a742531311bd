-- The server's questions. Neovim runs each request from a server in a coroutine of its own.
local M = {}

local completions = { command = 'shellcmdline', folder = 'dir' }

-- Long enough for a terminal buffer to take in the output that a question is about.
local settle_ms = 30

---@async
---@param ask fun(answer: fun(value: any))
---@return any
local function await(ask)
  local waiting = assert(coroutine.running())
  vim.defer_fn(function()
    vim.cmd.redraw()
    ask(function(value)
      coroutine.resume(waiting, value or vim.NIL)
    end)
  end, settle_ms)
  return coroutine.yield()
end

---Handles `sbx-ls/prompt`.
---@async
---@param params { kind: 'command'|'folder', title: string }
function M.input(params)
  return await(function(answer)
    vim.ui.input({ prompt = params.title .. ': ', completion = completions[params.kind] }, answer)
  end)
end

---Handles `window/showMessageRequest`. Pickers behind vim.ui.select cut a prompt to one line, and
---nobody should agree to grants that they could not read.
---@async
---@param params lsp.ShowMessageRequestParams
function M.choose(params)
  local lines, actions = vim.split(params.message, '\n'), params.actions or {}
  for number, action in ipairs(actions) do
    table.insert(lines, ('%d: %s'):format(number, action.title))
  end
  return await(function(answer)
    local answered, number = pcall(vim.fn.inputlist, lines)
    answer(answered and actions[number] or nil)
  end)
end

return M
