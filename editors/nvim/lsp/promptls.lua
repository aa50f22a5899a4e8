-- The defaults that `vim.lsp.config("promptls", ...)` extends.
local files_read = require("promptls.files_read")
local hints = require("promptls.hints")
local lenses = require("promptls.lenses")
local messages = require("promptls.messages")
local preview = require("promptls.preview")
local server = require("promptls.server")
local typing = require("promptls.typing")

---@type vim.lsp.Config
return {
  filetypes = { "promptdsl" },
  root_markers = { "promptls.toml", "pyproject.toml", ".git" },

  -- The one hook that may wait, or decline to start. Given no folder, Neovim falls back on `root_markers`.
  root_dir = function(_, start)
    server.when_found(start)
  end,
  cmd = server.start,

  capabilities = {
    experimental = {
      promptlsFilesRead = true,
      promptlsPlaceCursor = true,
      promptlsStorage = vim.fs.joinpath(vim.fn.stdpath("data"), "promptls"), -- for the packages of a run
    },
    workspace = {
      workspaceEdit = { documentChanges = true },
      fileOperations = { willRename = true, didRename = true },
      codeLens = { refreshSupport = true },
      textDocumentContent = { dynamicRegistration = false },
    },
  },

  -- Have diagnostics pushed. When it pulls, Neovim leaves open files stale after a change to promptls.toml:
  -- 0.11 has no refresh request, and 0.12 applies it only to unopened files.
  before_init = function(parameters)
    parameters.capabilities.textDocument.diagnostic = nil
  end,

  commands = { ["promptls.placeCursor"] = typing.place_cursor },

  handlers = {
    ["promptls/filesRead"] = files_read.on_files_read,
    ["window/showDocument"] = preview.on_show_document,
    ["window/showMessageRequest"] = messages.on_request,
    ["workspace/textDocumentContent/refresh"] = preview.on_refresh,
    ["workspace/codeLens/refresh"] = lenses.on_refresh,
    ["workspace/inlayHint/refresh"] = hints.on_refresh,
  },
}
