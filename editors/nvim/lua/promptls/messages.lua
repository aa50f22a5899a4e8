-- Shows the message that ends a run without a menu, which would take the keys of someone who is typing.
local M = {}

---Handles `window/showMessageRequest`. The server's questions are warnings, and they keep their menu.
---@type lsp.Handler
function M.on_request(failure, parameters, context)
  if parameters.type == vim.lsp.protocol.MessageType.Warning then
    return vim.lsp.handlers["window/showMessageRequest"](failure, parameters, context)
  end
  local ways = { ":PromptlsReport opens the report." }
  if #(parameters.actions or {}) > 1 then
    table.insert(ways, "A code action (gra) pins the wording.")
  end
  local message = parameters.message .. " " .. table.concat(ways, " ")
  vim.lsp.handlers["window/showMessage"](failure, { type = parameters.type, message = message }, context)
  return vim.NIL
end

return M
