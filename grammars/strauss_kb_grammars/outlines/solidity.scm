(contract_declaration name: (_) @name) @definition.class
(interface_declaration name: (_) @name) @definition.interface
(library_declaration name: (_) @name) @definition.library
(struct_declaration name: (_) @name) @definition.struct
(struct_member name: (_) @name) @definition.field
(enum_declaration name: (_) @name) @definition.enum
(enum_value) @name @definition.enumerator
(user_defined_type_definition name: (_) @name) @definition.type
((state_variable_declaration name: (_) @name !value) @definition.field (#set! unset))
(state_variable_declaration name: (_) @name) @definition.field
((assignment_expression left: (expression (identifier) @name)) @definition.field (#set! member) (#set! sets))
(constant_variable_declaration name: (_) @name) @definition.constant
(error_declaration name: (_) @name) @definition.error

; The grammar has no node for a list of parameters.
(contract_body (function_definition name: (_) @name) @definition.method @parameters)
(function_definition name: (_) @name) @definition.function @parameters
(event_definition name: (_) @name) @definition.event @parameters
(modifier_definition name: (_) @name) @definition.method
(constructor_definition "constructor" @name) @definition.constructor @parameters
(fallback_receive_definition ["fallback" "receive"] @name) @definition.method

(import_directive source: (_) @from) @from.group
(import_directive import_name: (_) @import . ["," "}"])
(import_directive import_name: (_) @import . alias: (_) @alias)
((import_directive "*" @import alias: (_) @alias))
