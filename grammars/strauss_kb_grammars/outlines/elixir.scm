((call target: (identifier) @_call (arguments . (alias) @name)) @definition.module
 (#any-of? @_call "defmodule" "defprotocol"))
((call
  target: (identifier) @_call
  (arguments . (alias) @name.optional (keywords (pair value: (alias) @name)))) @definition.impl
 (#eq? @_call "defimpl") (#set! weak) (#set! reversed))
((call target: (identifier) @_call (arguments . (alias) @name.optional .)) @definition.impl
 (#eq? @_call "defimpl") (#set! weak))
((call target: (identifier) @_call (arguments . [
  (identifier) @name
  (call target: (identifier) @name)
  (binary_operator left: [(identifier) @name (call target: (identifier) @name)] operator: "when")
])) @definition.function
 (#match? @_call "^def(p|delegate|guardp?|macrop?|np?)?$"))

((unary_operator operator: "@" operand: (call target: (identifier) @_call (arguments
  (binary_operator left: [(identifier) @name (call target: (identifier) @name)] operator: "::")))) @definition.type
 (#any-of? @_call "type" "typep" "opaque" "callback" "macrocallback"))
((unary_operator operator: "@" operand: (call target: (identifier) @name)) @definition.constant
 (#not-match? @name "^((module|type)?doc|spec|impl|behaviour|derive|typep?|opaque|(macro)?callback)$"))
((call target: (identifier) @_call (arguments [
  (list (atom) @name @definition.field)
  (list (keywords (pair key: (_) @name) @definition.field))
  (keywords (pair key: (_) @name) @definition.field)
]))
 (#any-of? @_call "defstruct" "defexception") (#set! less ":"))
((call target: (identifier) @_call (arguments . (atom) @name)) @definition.field
 (#any-of? @_call "field" "belongs_to" "has_one" "has_many" "many_to_many" "embeds_one" "embeds_many") (#set! outer))

((call target: (identifier) @_call (arguments . (alias) @import .)) (#eq? @_call "alias"))
((call target: (identifier) @_call (arguments . (alias) @import (keywords (pair value: (alias) @alias))))
 (#eq? @_call "alias"))
((call target: (identifier) @_call (arguments (dot left: (alias) @from right: (tuple (alias) @import) @from.group)))
 (#eq? @_call "alias"))
((call target: (identifier) @_call (arguments . (alias) @from
  (keywords (pair key: (_) @_key value: (list (keywords (pair key: (_) @import))) @from.group))))
 (#eq? @_call "import") (#match? @_key "^only:"))

((call target: (identifier) @_call (arguments . (_) @guard)) @guarded (#eq? @_call "if") (#set! spelled "if {}"))
((call target: (identifier) @_call (arguments . (_) @guard)) @guarded (#eq? @_call "unless") (#set! spelled "unless {}"))
((call target: (identifier) @_call (arguments) @guard) @guarded (#eq? @_call "for") (#set! spelled "for {}"))
(else_block "else" @guard) @guarded
