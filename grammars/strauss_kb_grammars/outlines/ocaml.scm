(module_binding (module_name) @name) @definition.namespace
(module_type_definition (module_type_name) @name) @definition.interface
(class_binding (class_name) @name) @definition.class
(class_type_binding (class_type_name) @name) @definition.class
(method_definition (method_name) @name) @definition.method
(instance_variable_definition (instance_variable_name) @name) @definition.field
(type_binding name: (_) @name) @definition.type
(constructor_declaration (constructor_name) @name) @definition.enumerator
(tag_specification (tag) @name) @definition.enumerator
(field_declaration (field_name) @name) @definition.field
(external . [(value_name) (parenthesized_operator)] @name) @definition.function
(value_specification . [(value_name) (parenthesized_operator)] @name) @definition.prototype
(let_binding
  pattern: [(value_name) @name (parenthesized_operator (_) @name)]
  [(parameter) (fun_expression) (function_expression)]) @definition.function
((let_binding pattern: [(value_name) @name (parenthesized_operator (_) @name)]) @definition.constant (#set! outer))
(let_expression) @local
