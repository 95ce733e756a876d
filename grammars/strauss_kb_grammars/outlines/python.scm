(class_definition name: (_) @name) @definition.class
(class_definition body: (block (function_definition name: (_) @name) @definition.method))
(class_definition body: (block (decorated_definition (function_definition name: (_) @name) @definition.method)))
(function_definition name: (_) @name) @definition.function
(type_alias_statement left: (_) @name) @definition.type

((expression_statement [
  (assignment left: (identifier) @name)
  (assignment left: (pattern_list (identifier) @name))
  (assignment right: (assignment left: (identifier) @name))
  (augmented_assignment left: (identifier) @name)
]) @definition.variable (#set! outer))
((expression_statement
  (assignment left: (attribute object: (identifier) @_self attribute: (_) @name))) @definition.field
 (#eq? @_self "self") (#set! member) (#set! weak))

(import_statement name: (dotted_name . (identifier) @import))
(import_from_statement module_name: (_) @from) @from.group
(import_from_statement name: (dotted_name) @import)
(aliased_import name: (_) @import alias: (_) @alias)
(wildcard_import) @wildcard

(decorated_definition (decorator) @guard definition: (class_definition body: (_) @guarded))
