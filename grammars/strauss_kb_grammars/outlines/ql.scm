(module name: (_) @name) @definition.namespace
(dataclass name: (_) @name) @definition.class
(datatype name: (_) @name) @definition.type
(datatypeBranch name: (_) @name) @definition.class
(charpred (className) @name) @definition.constructor
(memberPredicate name: (_) @name) @definition.method
(classlessPredicate name: (_) @name) @definition.function
(field (varDecl (varName) @name)) @definition.field
