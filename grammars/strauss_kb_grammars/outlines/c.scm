; C, and the part of C++ that is C. `declarators` in outlines.toml finds the name in a declarator,
; and a declarator of a function makes it a prototype.
(function_definition declarator: (_) @name) @definition.function
((declaration declarator: (_) @name @definition.variable) (#set! outer))
(field_declaration declarator: (_) @name @definition.field)
(type_definition
  type: [(struct_specifier name: (_) @stands.for !body) (union_specifier name: (_) @stands.for !body)]
  declarator: (type_identifier) @name @definition.type)
(type_definition declarator: (_) @name @definition.type)

(struct_specifier name: (_) @name body: (_)) @definition.struct
(union_specifier name: (_) @name body: (_)) @definition.union
(enum_specifier name: (_) @name body: (_)) @definition.enum
(enumerator name: (_) @name) @definition.enumerator

; A body whose head was not understood.
(translation_unit (compound_statement) @local)
(declaration_list (compound_statement) @local)

; A type with no name lends its members the name that is declared with it.
((type_definition type: (_ !name body: (_) @scope) . declarator: (_) @name) (#set! lends))
((declaration type: (_ !name body: (field_declaration_list) @scope) . declarator: (_) @name) (#set! lends))
((field_declaration type: (_ !name body: (field_declaration_list) @scope) . declarator: (_) @name) (#set! lends))

((preproc_def name: (_) @name) @definition.macro (#set! global))
((preproc_function_def name: (_) @name) @definition.macro (#set! global))
((preproc_call directive: (_) @_word argument: (_) @name) @definition.macro
 (#match? @_word "define$") (#set! global))
