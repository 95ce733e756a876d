(object_type_definition (name) @name) @definition.type
(input_object_type_definition (name) @name) @definition.type
(scalar_type_definition (name) @name) @definition.type
(interface_type_definition (name) @name) @definition.interface
(union_type_definition (name) @name) @definition.union
(enum_type_definition (name) @name) @definition.enum
((type_extension (_ "extend" @word (name) @name @word)) @definition.extension (#set! weak))
(directive_definition (name) @name) @definition.directive
(schema_definition "schema" @name) @definition.schema
(field_definition (name) @name) @definition.field
(input_value_definition (name) @name) @definition.field
(enum_value_definition (enum_value) @name) @definition.enumerator
(operation_definition (name) @name) @definition.function
(fragment_definition (fragment_name) @name) @definition.function
