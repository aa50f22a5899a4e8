-- Shows the message that ends a run without a menu, which would take the keys of someone who is typing.
local M = {}

-- What stands for each button, by its title up to any comma.
local WAYS = {
  ["Open report"] = ":PromptlsReport opens the report.",
  ["Open coverage"] = ":PromptlsCoverageReport opens the page.",
  ["Pin"] = "A code action (gra) pins the wording.",
}

---Handles `window/showMessageRequest`. The server's questions are warnings, and they keep their menu.
---@type lsp.Handler
function M.on_request(failure, parameters, context)
  if parameters.type == vim.lsp.protocol.MessageType.Warning then
    return vim.lsp.handlers["window/showMessageRequest"](failure, parameters, context)
  end
  local ways = {}
  for _, action in ipairs(parameters.actions or {}) do
    ways[#ways + 1] = WAYS[action.title:match("[^,]*")]
  end
  local message = parameters.message .. " " .. table.concat(ways, " ")
  vim.lsp.handlers["window/showMessage"](failure, { type = parameters.type, message = message }, context)
  return vim.NIL
end

return M
