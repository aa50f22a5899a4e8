-- The server's features as a user meets them. The emoji is 1 character, 2 UTF-16 units and 4 bytes.
local DIAGNOSTICS = [[vim.tbl_map(function(each)
  return { each.code, vim.api.nvim_buf_get_text(0, each.lnum, each.col, each.end_lnum, each.end_col, {})[1] }
end, vim.diagnostic.get(0))]]

return function(test)
  test("a diagnostic underlines the mistake once, and goes when it is mended", function(editor)
    editor:open_with_server("😀 Say $$ad(3,4)")
    editor:wait_for(DIAGNOSTICS, { { "unknown-function", "ad" } })
    editor:type("fdad<Esc>")
    editor:wait_for(DIAGNOSTICS, {})
  end)

  test("diagnostics follow the project's config", function(editor)
    editor:write("promptls.toml", "")
    editor:open_with_server("😀 Try ##search(cats)")
    editor:wait_for(DIAGNOSTICS, { { "unknown-function", "search" } })
    editor:write("promptls.toml", '[functions]\nsearch = "(query: word) -> list"')
    editor:wait_for(DIAGNOSTICS, {})
  end)

  test("hover describes the function", function(editor)
    editor:open_with_server("😀😀😀 ##sum([1,2]) now")
    editor:type("fsK")
    editor:wait_for(
      [[vim.b.lsp_floating_preview ~= nil
        and vim.fn.join(vim.fn.getbufline(vim.fn.winbufnr(vim.b.lsp_floating_preview), 1, "$")):find("sum%(.*execute") ~= nil]],
      true
    )
  end)

  test("completion finishes a name", function(editor)
    editor:open_with_server("😀 Say")
    editor:type("A $$multip<C-x><C-o>")
    editor:wait_for("vim.startswith(vim.fn.getline(1), '😀 Say $$multiplication')", true)
  end)

  test("completion finishes an enum's value", function(editor)
    local header = "---\nfunctions: {heat: {parameters: {properties: {unit: {enum: [celsius, kelvin]}}}}}\n---\n"
    editor:open_with_server(header .. "Set")
    editor:type('GA ##heat(unit="k<C-x><C-o>')
    editor:wait_for("vim.fn.getline('.')", 'Set ##heat(unit="kelvin"')
  end)

  test("a quick fix mends a name", function(editor)
    editor:open_with_server("😀 Say $$multiplicaton(3,4) 😀")
    editor:wait_for("#vim.diagnostic.get(0)", 1)
    editor:choose_next("multiplication")
    editor:type("fmgra")
    editor:wait_for_text("😀 Say $$multiplication(3,4) 😀")
  end)

  test("a quick fix mends a type", function(editor)
    editor:open_with_server('😀 Say $$add("3",4)')
    editor:wait_for("#vim.diagnostic.get(0)", 1)
    editor:choose_next("Change to `3`")
    editor:type("f3gra")
    editor:wait_for_text("😀 Say $$add(3,4)")
    editor:wait_for(DIAGNOSTICS, {})
  end)

  test("the code action expands the matrix", function(editor)
    editor:open_with_server("😀 The <dog|cat>")
    editor:choose_next("Expand matrix")
    editor:type("fdgra")
    editor:wait_for_text("😀 The dog\n===\n😀 The cat")
  end)

  test(":PromptlsExpand expands the prompt at the cursor", function(editor)
    editor:open_with_server("<a|b>\n===\n😀 The <dog|cat>")
    editor:type("G:PromptlsExpand<CR>")
    editor:wait_for_text("<a|b>\n===\n😀 The dog\n===\n😀 The cat")
  end)

  test("gcc comments a line out and in", function(editor)
    editor:open("😀 Hello")
    editor:type("gcc")
    editor:wait_for_text("%% 😀 Hello")
    editor:type("gcc")
    editor:wait_for_text("😀 Hello")
  end)
end
