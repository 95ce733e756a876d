(namespace_definition name: (_) @name body: (_)) @definition.namespace
(class_declaration name: (_) @name) @definition.class
(interface_declaration name: (_) @name) @definition.interface
(trait_declaration name: (_) @name) @definition.trait
(enum_declaration name: (_) @name) @definition.enum
(enum_case name: (_) @name) @definition.enumerator
(function_definition name: (_) @name) @definition.function
((method_declaration name: (_) @name) @definition.constructor (#eq? @name "__construct"))
(method_declaration name: (_) @name !body) @definition.prototype
(method_declaration name: (_) @name) @definition.method
(const_element . (name) @name) @definition.constant
((property_element name: (variable_name (name) @name) !default_value) @definition.property (#set! unset))
(property_element name: (variable_name (name) @name)) @definition.property
((assignment_expression left: (member_access_expression object: (_) @_self name: (name) @name)) @definition.property
 (#eq? @_self "$this") (#set! member) (#set! sets))
((property_promotion_parameter name: [
  (variable_name (name) @name)
  (by_ref (variable_name (name) @name))
]) @definition.property (#set! member))
((function_call_expression
  function: [(name) (qualified_name)] @_call
  arguments: (arguments . (argument [(string) (encapsed_string)] @name))) @definition.constant
 (#match? @_call "^\\\\?define$") (#set! global))
(assignment_expression
  left: (variable_name (name) @name)
  right: [(anonymous_function) (arrow_function)]) @definition.function
((assignment_expression left: (variable_name (name) @name)) @definition.variable (#set! outer) (#set! weak))
[(anonymous_class) (anonymous_function) (arrow_function)] @local

(namespace_use_declaration (namespace_name) @from body: (_) @from.group)
(namespace_use_clause (qualified_name (namespace_name) @from) @from.group)
(namespace_use_clause [(name) @import (qualified_name (name) @import)] !alias)
(namespace_use_clause [(name) @import (qualified_name (name) @import)] alias: (_) @alias)

((class_declaration attributes: (attribute_list (attribute_group (attribute) @guard)) body: (_) @guarded)
 (#not-match? @guard "^[\\w\\\\]*(Suppress\\w*|Deprecated|CodeCoverageIgnore)\\b") (#set! spelled "#[{}]"))
((declare_statement (declare_directive "strict_types") @guard) @statement (#set! applies parent))
; A condition bears on the branches after it too.
(program (if_statement condition: (_) @guard) @guarded)
(program (if_statement alternative: [(else_if_clause condition: (_) @guard) (else_clause "else" @guard)] @guarded))
