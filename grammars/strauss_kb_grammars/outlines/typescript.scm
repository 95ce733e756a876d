(abstract_class_declaration name: (_) @name) @definition.class
(interface_declaration name: (_) @name) @definition.interface
(type_alias_declaration name: (_) @name) @definition.type
(enum_declaration name: (_) @name) @definition.enum
(enum_body name: (_) @name @definition.enumerator)
(enum_assignment name: (_) @name) @definition.enumerator
(internal_module name: (_) @name) @definition.namespace
(module name: (_) @name) @definition.namespace

(function_signature name: (_) @name) @definition.prototype
((method_signature name: (_) @name) @definition.prototype (#set! shares))
(construct_signature "new" @name) @definition.constructor
(abstract_method_signature name: (_) @name) @definition.prototype
((property_signature name: (_) @name) @definition.property (#set! shares))
(public_field_definition name: (_) @name value: [(arrow_function) (function_expression)]) @definition.method
((public_field_definition name: (_) @name !value) @definition.field (#set! unset))
(public_field_definition name: (_) @name) @definition.field
((assignment_expression left: (member_expression object: (this) property: (_) @name)) @definition.field
 (#set! member) (#set! sets))
((required_parameter [(accessibility_modifier) "readonly"] pattern: (identifier) @name) @definition.property
 (#set! member))
((optional_parameter [(accessibility_modifier) "readonly"] pattern: (identifier) @name) @definition.property
 (#set! member))

(extends_clause (type_arguments) @local)
[(type_parameter) (index_signature) (call_signature)] @local

(import_require_clause (identifier) @alias source: (_) @import)
(import_alias . (identifier) @alias (_) @import .)

; A member with no value counts on from the last that has one.
((enum_assignment) @guard (#set! applies section) (#set! only property_identifier))
(abstract_class_declaration (decorator) @guard body: (_) @guarded)
