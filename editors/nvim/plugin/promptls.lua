-- Runs at start-up in any Neovim, so it checks the version before it loads anything else.
if vim.g.loaded_promptls then
  return
end
vim.g.loaded_promptls = true

local group = vim.api.nvim_create_augroup("promptls", {})

if vim.fn.has("nvim-0.11") == 0 then
  vim.api.nvim_create_autocmd({ "BufReadPost", "BufNewFile" }, {
    group = group,
    pattern = "*.prompt",
    callback = vim.schedule_wrap(function()
      vim.notify_once("promptls needs Neovim 0.11 or newer, so it is off. See :version.", vim.log.levels.WARN)
    end),
  })
  return
end

vim.filetype.add({ extension = { prompt = "promptdsl", PROMPT = "promptdsl", Prompt = "promptdsl" } })

-- Not `on_attach`: a user's own would replace ours.
vim.api.nvim_create_autocmd("LspAttach", {
  group = group,
  callback = function(event)
    local client = vim.lsp.get_client_by_id(event.data.client_id)
    if client and client.name == "promptls" then
      require("promptls.colours").enable()
      require("promptls.lenses").enable(client, event.buf)
      require("promptls.moving").follow_renames(event.buf)
      vim.lsp.inlay_hint.enable(true, { bufnr = event.buf })
    end
  end,
})

-- For every buffer, since a table or an image moves too.
vim.api.nvim_create_user_command("PromptlsMove", function(command)
  require("promptls.moving").move(command.fargs)
end, { nargs = "+", complete = "file", desc = "Move a file or a folder, and update the paths to and from it" })

vim.lsp.enable("promptls")

-- The plugin may be added after a file was opened.
for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
  local is_prompt_file = vim.endswith(vim.api.nvim_buf_get_name(buffer), ".prompt")
  if is_prompt_file and vim.api.nvim_buf_is_loaded(buffer) and vim.bo[buffer].filetype == "" then
    vim.bo[buffer].filetype = "promptdsl"
  end
end
