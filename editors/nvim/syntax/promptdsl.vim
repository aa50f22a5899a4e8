" Markdown's headings and code, and the tags that need no declaration to be told. The server colours what changes the output.
if exists('b:current_syntax')
  finish
endif
let b:current_syntax = 'promptdsl'

syntax region promptdslFrontMatter start=/\%^---\s*$/ end=/^---\s*$/
syntax match promptdslHeading /^#\{1,6}\s.*/
" Below comments, a lower-case key is taken as the sign of front matter.
syntax match promptdslFrontMatter
      \ /\%^\%(\%(#.*\|\s*\)\n\)\+---\s*\n\%(\%(#.*\|\s*\)\n\)*\l[[:alnum:]_.-]*:\_.\{-}\n---\s*$/
syntax match promptdslCode /`\@1<!\(`\+\)[^`].\{-}`\@1<!\1`\@!/
syntax region promptdslCode start=/^\s*\z(`\{3,}\)[^`]*$/ end=/^\s*\z1`*\s*$/
syntax region promptdslCode start=/^\s*\z(\~\{3,}\)/ end=/^\s*\z1\~*\s*$/
syntax region promptdslNote start=/\\\@1<!{{\~\=!/ end=/}}/
syntax region promptdslNote start=/\\\@1<!{{\~\=!\ze--/ end=/--\~\=}}/
" Whose `else` and end a tag is, only the server can tell.
syntax match promptdslTag
      \ /\\\@1<!{{\~\=#\%(if\|unless\|each\|with\|ifEquals\|unlessEquals\)\ze\s[^(){}]*}}/
syntax sync minlines=200

highlight default link promptdslHeading @markup.heading
highlight default link promptdslNote Comment
highlight default link promptdslTag @lsp.type.macro
highlight default link promptdslCode @markup.raw
