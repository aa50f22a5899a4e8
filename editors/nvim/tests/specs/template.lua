-- A template with a loop and a condition, typed key by key with completion.
local EXPECTED = [[
---
input:
  schema:
    question: string
    tier?(enum): [free, pro]
    docs(array): {title: string, text: string}
---
{{#each docs}}
{{@index}}. {{title}} for {{../question}}
{{/each}}
{{#ifEquals tier "pro"}}Be thorough.{{/ifEquals}}]]
local OFFERED = "vim.tbl_map(function(item) return item.abbr end, vim.fn.complete_info({ 'items' }).items)"
local INIT = [[
vim.o.completeopt = "menuone,noinsert"
vim.api.nvim_create_autocmd("LspAttach", {
  callback = function(event)
    vim.bo[event.buf].autoindent = false
    vim.lsp.completion.enable(true, event.data.client_id, event.buf)
  end,
})]]

local function type_template(editor, init)
  local function type_keys(keys)
    for key in keys:gmatch(".") do
      editor:type(key)
    end
  end
  local function accept(keys, labels, line)
    type_keys(keys)
    editor:type("<C-x><C-o>")
    editor:wait_for(OFFERED, labels)
    editor:type("<C-y>")
    editor:wait_for("vim.fn.getline('.')", line)
  end

  editor:open_with_server("", { init = init })
  editor:type("i")
  accept("---\ninput:\n  schema:\n    question: str", { "string" }, "    question: string")
  type_keys("\n    tier?(enum): [free, pro]\n    docs(array): {title: string, text: string}\n---\n")
  accept("{{#each ", { "docs" }, "{{#each docs}}")
  accept("\n{{@in", { "@index" }, "{{@index}}")
  accept(". {{tit", { "title" }, "{{@index}}. {{title}}")
  accept(" for {{que", { "../question" }, "{{@index}}. {{title}} for {{../question}}")
  editor:wait_for("#vim.diagnostic.get(0) > 0", true) -- the loop is open
  accept("\n{{/", { "each" }, "{{/each}}")
  accept("\n{{#ifEquals ti", { "tier" }, "{{#ifEquals tier ")
  accept('"p', { '"pro"' }, '{{#ifEquals tier "pro"}}')
  accept("Be thorough.{{/", { "ifEquals" }, '{{#ifEquals tier "pro"}}Be thorough.{{/ifEquals}}')
  editor:type("<Esc>")
  editor:wait_for_text(EXPECTED)
  editor:wait_for("#vim.diagnostic.get(0)", 0)
end

return function(test)
  for speed, init in pairs({ quick = INIT, slow = require("editor").slow_server .. INIT }) do
    test(("typing a template with completion (%s server)"):format(speed), function(editor)
      type_template(editor, init)
    end)
  end
end
