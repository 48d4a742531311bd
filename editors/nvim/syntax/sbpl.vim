" Seatbelt profiles.
if exists('b:current_syntax')
  finish
endif

syntax iskeyword @,48-57,_,-,*,?,!
syntax match sbplFunction /(\@1<=\k\+/
syntax keyword sbplAllow allow
syntax keyword sbplDeny deny
syntax keyword sbplKeyword version import define let let* lambda if cond when unless begin with
syntax keyword sbplKeyword require-all require-any require-not
syntax match sbplConstant /#[tf]\>\|\<\d\+\>/
syntax region sbplString start=/"/ skip=/\\./ end=/"/
syntax region sbplRegex start=/#"/ end=/"/
syntax match sbplComment /;.*/
syntax region sbplComment start=/#|/ end=/|#/

highlight default link sbplAllow Added
highlight default link sbplDeny Removed
highlight default link sbplKeyword Keyword
highlight default link sbplFunction Function
highlight default link sbplConstant Constant
highlight default link sbplString String
highlight default link sbplRegex Special
highlight default link sbplComment Comment

let b:current_syntax = 'sbpl'
