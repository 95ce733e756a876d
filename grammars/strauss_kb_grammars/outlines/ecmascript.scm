; What JavaScript and TypeScript share.
(function_declaration name: (_) @name) @definition.function
(generator_function_declaration name: (_) @name) @definition.function
(class_declaration name: (_) @name) @definition.class
(class_body (method_definition name: (_) @name) @definition.constructor (#eq? @name "constructor"))
((object (method_definition name: (_) @name) @definition.method) (#set! shares))
(method_definition name: (_) @name) @definition.method

(variable_declarator
  name: (identifier) @name
  value: [(arrow_function) (function_expression) (generator_function)]) @definition.function
(variable_declarator name: (identifier) @name value: (class)) @definition.class
(lexical_declaration "const" (variable_declarator name: (identifier) @name) @definition.constant)
((variable_declarator name: (identifier) @name !value) @definition.variable (#set! unset))
; As Redux has it: `const { add } = slice.actions`.
(variable_declarator
  name: (object_pattern (shorthand_property_identifier_pattern) @name)
  value: [(identifier) @taken.from (member_expression object: (identifier) @taken.from)]) @definition.variable
(variable_declarator name: [
  (identifier) @name
  (array_pattern [
    (identifier) @name
    (rest_pattern (identifier) @name)
    (assignment_pattern left: (identifier) @name)
  ])
  (object_pattern [
    (shorthand_property_identifier_pattern) @name
    (rest_pattern (identifier) @name)
    (object_assignment_pattern left: (shorthand_property_identifier_pattern) @name)
    (pair_pattern value: [
      (identifier) @name
      (assignment_pattern left: (identifier) @name)
      (object_pattern (shorthand_property_identifier_pattern) @name)
    ])
  ])
]) @definition.variable
(for_in_statement kind: _ left: [
  (identifier) @name
  (array_pattern (identifier) @name)
  (object_pattern [(shorthand_property_identifier_pattern) @name (pair_pattern value: (identifier) @name)])
] @definition.variable)

(variable_declarator value: (class name: (_) @name.optional) @definition.class)
(class name: (_) @name) @definition.class
(function_expression name: (_) @name) @definition.function
(generator_function name: (_) @name) @definition.function
(export_statement "default" @name value: [(arrow_function) (function_expression !name)]) @definition.function
(export_statement "default" @name value: (class !name)) @definition.class
(export_statement "default" @name value: [(object) (array) (call_expression) (new_expression)]) @definition.constant
(export_statement "default" @name value: (identifier) @stands.for) @definition.constant
((export_statement (export_clause (export_specifier name: (_) @stands.for alias: (_) @name) @definition.constant) !source)
 (#set! weak))

((pair
  key: [(property_identifier) (string) (number)] @name
  value: [(arrow_function) (function_expression) (generator_function)]) @definition.method
 (#set! shares))
; A key is weak so that it never hides a variable of the same name.
((pair key: [(property_identifier) (string) (number)] @name value: (identifier)? @stands.for) @definition.property (#set! weak))
((shorthand_property_identifier) @name @stands.for @definition.property (#set! weak))

; `X.prototype.f = `, `X.prototype = `, `this.f = `, then `exports.f = ` and the like.
((assignment_expression left: (member_expression
  object: (member_expression object: (_) @name property: (_) @name.optional)
  property: (_) @name)) @definition.method
 (#eq? @name.optional "prototype"))
((assignment_expression
  left: (member_expression object: (identifier) @name property: (_) @name.optional)) @definition.property
 (#eq? @name.optional "prototype"))
((assignment_expression
  left: (member_expression object: (this) property: (_) @name)
  right: [(arrow_function) (function_expression)]) @definition.method
 (#set! member) (#set! weak))
((assignment_expression
  left: (member_expression object: [(identifier) (member_expression)] @name property: (_) @name)
  right: [(arrow_function) (function_expression !name) (generator_function)]) @definition.function
 (#not-match? @name "^this\\b|[(\\[]") (#set! shares))
((assignment_expression
  left: (member_expression object: (identifier) @name property: (_) @name)
  right: (object)) @definition.property
 (#set! weak) (#set! sets))
((assignment_expression
  left: (member_expression object: [(identifier) (member_expression)] @name property: (_) @name)
  right: (identifier)? @stands.for) @definition.property
 (#not-match? @name "^this\\b|[(\\[]") (#set! outer) (#set! weak) (#set! sets))
; With `let f; f = () => {}`, the name covers both.
(assignment_expression left: (identifier) @name right: [(arrow_function) (function_expression)]) @definition.function
; Svelte's `$: total = …`.
((program (labeled_statement
  label: (_) @_label
  body: (expression_statement (assignment_expression left: (identifier) @name))) @definition.variable)
 (#eq? @_label "$"))
((assignment_expression left: (identifier) @name) @definition.variable (#set! outer) (#set! sets))

; What a top-level call is given goes by the callee's name, apart from the file's own names.
((program (expression_statement (call_expression
  function: [(identifier) @name (member_expression property: (_) @name)]
  arguments: (arguments [(arrow_function) (function_expression !name) (object)] @local))))
 (#set! lends))
[(arrow_function) (function_expression !name) (generator_function !name) (class_static_block)] @local
(arguments [(class !name) (object)] @local)

(import_statement source: (_) @from) @from.group
((import_clause (identifier) @import) (#set! imports default))
((namespace_import (identifier) @import) (#set! imports "*"))
(import_specifier name: (_) @import !alias)
(import_specifier name: (_) @import alias: (_) @alias)
((variable_declarator
  name: (identifier) @alias
  value: (call_expression function: (identifier) @_call arguments: (arguments . (string) @import)))
 (#eq? @_call "require"))
((variable_declarator
  name: (identifier) @alias
  value: (member_expression
    object: (call_expression function: (identifier) @_call arguments: (arguments . (string) @from))
    property: (_) @import)) @from.group
 (#eq? @_call "require"))
((variable_declarator
  name: (object_pattern [
    (shorthand_property_identifier_pattern) @import
    (pair_pattern key: (_) @import value: (identifier) @alias)
  ] @from.group)
  value: (call_expression function: (identifier) @_call arguments: (arguments . (string) @from)))
 (#eq? @_call "require"))

((program (expression_statement (string) @guard) @statement)
 (#match? @guard "^.use (server|client|cache)") (#set! applies parent))
(class_declaration (decorator) @guard body: (_) @guarded)
(export_statement (decorator) @guard declaration: (_ body: (class_body) @guarded))
; A condition bears on the branches after it too.
(program (if_statement condition: (_) @guard) @guarded)
(program (if_statement alternative: (else_clause "else" @guard) @guarded))
(program (if_statement alternative: (_ (if_statement condition: (_) @guard) @guarded)))
