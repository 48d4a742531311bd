-- Lays out the server's preview as lines with highlights.
local M = {}

---@class sbx_ls.Origin
---@field name string
---@field file? string
---@field line? integer

---@class sbx_ls.Row
---@field label string
---@field pieces { text: string, literal?: boolean, alarming?: boolean }[]
---@field from sbx_ls.Origin[]

---@class sbx_ls.Permissions
---@field title string
---@field summary string
---@field alerts sbx_ls.Row[]
---@field sections { heading: string, rows: sbx_ls.Row[] }[]

---@class sbx_ls.Page
---@field lines string[]
---@field marks { row: integer, from: integer, to: integer, group: string }[]
---@field origins table<integer, sbx_ls.Origin> by line, counted from one

---@alias sbx_ls.Chunk [string, string?] text and its highlight group

for group, link in pairs({
  SbxTitle = 'Title',
  SbxHeading = 'Title',
  SbxLabel = 'Identifier',
  SbxLiteral = 'String',
  SbxAlarming = 'DiagnosticWarn',
  SbxOrigin = 'Comment',
}) do
  vim.api.nvim_set_hl(0, group, { link = link, default = true })
end

---@param text string
---@return sbx_ls.Page
function M.plain(text)
  return { lines = vim.split(text, '\n', { trimempty = true }), marks = {}, origins = {} }
end

---Adds to the last line. Control characters in a name become visible, so none can break the line.
---@param page sbx_ls.Page
---@param text string
---@param group? string
local function append(page, text, group)
  local row = #page.lines
  local from = #page.lines[row]
  page.lines[row] = page.lines[row]
    .. text:gsub('%c', function(control)
      return ('\\x%02x'):format(control:byte())
    end)
  if group then
    table.insert(page.marks, { row = row - 1, from = from, to = #page.lines[row], group = group })
  end
end

---Adds a paragraph that wraps at spaces, with `label` in a margin of `indent` columns.
---@param page sbx_ls.Page
---@param chunks sbx_ls.Chunk[]
---@param layout { width: integer, indent: integer, label?: string }
local function paragraph(page, chunks, layout)
  local label, column = layout.label or '', layout.indent
  table.insert(page.lines, '')
  append(page, label .. (' '):rep(layout.indent - vim.api.nvim_strwidth(label)), 'SbxLabel')
  for _, chunk in ipairs(chunks) do
    for space, word in chunk[1]:gmatch('( *)([^ ]*)') do
      local width = #space + vim.api.nvim_strwidth(word)
      local can_break = space ~= '' or vim.endswith(page.lines[#page.lines], ' ')
      if can_break and word ~= '' and column > layout.indent and column + width >= layout.width then
        table.insert(page.lines, (' '):rep(layout.indent))
        column, width, space = layout.indent, width - #space, ''
      end
      append(page, space .. word, chunk[2])
      column = column + width
    end
  end
end

---@param row sbx_ls.Row
---@return sbx_ls.Chunk[]
local function chunks_of(row)
  local chunks = {}
  for _, piece in ipairs(row.pieces) do
    table.insert(chunks, { piece.text, piece.alarming and 'SbxAlarming' or piece.literal and 'SbxLiteral' or nil })
  end
  local names = vim.tbl_map(function(origin)
    return origin.name
  end, row.from)
  if #names > 0 then
    table.insert(chunks, { '  (' .. table.concat(names, '; ') .. ')', 'SbxOrigin' })
  end
  return chunks
end

---@param page sbx_ls.Page
---@param rows sbx_ls.Row[]
---@param width integer
local function add_rows(page, rows, width)
  local widest = 0
  for _, row in ipairs(rows) do
    widest = math.max(widest, vim.api.nvim_strwidth(row.label))
  end
  for _, row in ipairs(rows) do
    local first = #page.lines + 1
    local label = widest == 0 and '-' or row.label
    paragraph(page, chunks_of(row), { width = width, indent = widest + 4, label = '  ' .. label })
    for line = first, #page.lines do
      page.origins[line] = vim.iter(row.from):find(function(origin)
        return origin.file ~= nil
      end)
    end
  end
end

---@param permissions sbx_ls.Permissions
---@param width integer
---@return sbx_ls.Page
function M.permissions(permissions, width)
  local page = { lines = {}, marks = {}, origins = {} }
  paragraph(page, { { permissions.title, 'SbxTitle' } }, { width = width, indent = 0 })
  paragraph(page, { { permissions.summary } }, { width = width, indent = 0 })
  if #permissions.alerts > 0 then
    table.insert(page.lines, '')
    add_rows(page, permissions.alerts, width)
  end
  for _, section in ipairs(permissions.sections) do
    table.insert(page.lines, '')
    paragraph(page, { { section.heading, 'SbxHeading' } }, { width = width, indent = 0 })
    add_rows(page, section.rows, width)
  end
  return page
end

return M
