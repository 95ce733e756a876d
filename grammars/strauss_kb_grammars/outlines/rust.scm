(impl_item body: (declaration_list (function_item name: (_) @name) @definition.method))
(trait_item body: (declaration_list [
  (function_item name: (_) @name)
  (function_signature_item name: (_) @name)
] @definition.method))
(function_item name: (_) @name) @definition.function
(function_signature_item name: (_) @name) @definition.prototype
(struct_item name: (_) @name) @definition.struct
(union_item name: (_) @name) @definition.union
(enum_item name: (_) @name) @definition.enum
(enum_variant name: (_) @name) @definition.enumerator
(field_declaration name: (_) @name) @definition.field
(trait_item name: (_) @name) @definition.trait
(type_item name: (_) @name) @definition.type
(associated_type name: (_) @name) @definition.type
(const_item name: (_) @name) @definition.constant
(static_item name: (_) @name) @definition.variable
(macro_definition name: (_) @name) @definition.macro
(mod_item name: (_) @name) @definition.namespace

; An item that is written in a macro's arguments is the whole call, which may do anything to it.
((macro_invocation (token_tree ["struct" "enum" "union" "trait" "type"] . (identifier) @name))
 @definition.type (#set! outer))
((macro_invocation (token_tree "fn" . (identifier) @name)) @definition.function (#set! outer))
((macro_invocation (token_tree ["static" "const"] . [(mutable_specifier) (identifier)]? . (identifier) @name . ":"))
 @definition.variable (#set! outer))
((macro_invocation
  macro: (_) @_macro
  (token_tree (token_tree ["struct" "enum" "type" "fn" "const"] . (identifier) @name))) @definition.function
 (#match? @_macro "cfg_if$") (#set! outer))

; `impl Display for Pool` holds `Pool.Display.fmt`. `declarators` take a type down to its name.
((impl_item "impl" @word !trait type: [
  (generic_type type: (_) @name @word)
  (_) @name @word
]) @definition.impl
 (#not-match? @name "^[\\w:]+<") (#set! weak))
((impl_item
  "impl" @word
  trait: [
    (type_identifier) @name.optional @word
    (scoped_type_identifier name: (_) @name.optional @word)
    (generic_type type: [
      (type_identifier) @name.optional @word
      (scoped_type_identifier name: (_) @name.optional @word)
    ] type_arguments: (_) @word)
  ]
  "for" @word
  type: [
    (generic_type type: (_) @name @word)
    (reference_type type: (generic_type type: (_) @name @word))
    (_) @name @word
  ]) @definition.impl
 (#not-match? @name "^(&('\\w+ )?(mut )?)?[\\w:]+<") (#set! weak) (#set! reversed))

(scoped_use_list path: (_) @from list: (_) @from.group)
(scoped_use_list path: (_) @import list: (use_list (self)))
(use_declaration argument: [(identifier) (scoped_identifier)] @import)
(use_list [(identifier) (scoped_identifier)] @import)
(use_as_clause path: (_) @import alias: (_) @alias)
(use_wildcard) @wildcard
(extern_crate_declaration name: (_) @import alias: (_) @alias)

; Lints, documentation and derived traits leave an item's members as they are.
((attribute_item) @guard
 (#not-match? @guard "^#\\[\\s*(cfg_attr\\s*\\((?s:.*?),\\s*)?(allow|warn|deny|forbid|expect|doc|derive|must_use|inline|deprecated|rustfmt|clippy)\\b(?!(?s:.*)\\)\\s*,\\s*\\w)")
 (#set! applies next))
((inner_attribute_item (attribute . (identifier) @_name)) @guard (#eq? @_name "cfg") (#set! applies parent))
; A member's address may leave its trait out, so a change of trait is seen here.
(impl_item
  trait: [
    (type_identifier) @guard
    (scoped_type_identifier name: (_) @guard)
    (generic_type type: [(type_identifier) @guard (scoped_type_identifier name: (_) @guard)])
  ]
  body: (_) @guarded)
(impl_item
  [
    trait: (generic_type (type_arguments (_) @guard))
    type: (generic_type (type_arguments (_) @guard))
  ]
  body: (_) @guarded
  (#not-match? @guard "^('|[A-Z]$)")
  (#set! spelled "<{}>"))
