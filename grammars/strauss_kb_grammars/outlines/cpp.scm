; Adds to c.scm.
(class_specifier name: (_) @name body: (_)) @definition.class
(namespace_definition name: (_) @name) @definition.namespace
(namespace_alias_definition name: (_) @name) @definition.alias
(alias_declaration name: (_) @name) @definition.type
(concept_definition name: (_) @name) @definition.concept
(lambda_expression) @local
(friend_declaration (declaration declarator: (_) @name) @scope) ; it is no member

(using_declaration . "using" . (qualified_identifier) @import)
(namespace_alias_definition name: (_) @alias (_) @import)
(using_declaration "namespace" (_) @wildcard)

; What is public has no guard, so that a struct is the same in C and in C++.
((class_specifier body: (_ "{" @guard)) (#set! applies section) (#set! spelled private))
((field_declaration_list (access_specifier) @guard) (#not-eq? @guard "public") (#set! applies section))
((field_declaration_list (access_specifier) @guard) (#eq? @guard "public") (#set! applies section) (#set! spelled))
