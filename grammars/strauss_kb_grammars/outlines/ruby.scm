(class name: (_) @name) @definition.class
(module name: (_) @name) @definition.module
(singleton_class value: (_) @name.optional) @scope
((method name: (_) @name) @definition.constructor (#eq? @name "initialize"))
(method name: (_) @name) @definition.method
(singleton_method object: (_) @name.optional name: (_) @name) @definition.method
(alias name: (_) @name) @definition.method
((call !receiver method: (identifier) @_call arguments: (argument_list . [(simple_symbol) (string)] @name)) @definition.method
 (#any-of? @_call "alias_method" "define_method" "define_singleton_method" "scope"))
((call !receiver method: (identifier) @_call arguments: (argument_list . (simple_symbol) @name)) @definition.property
 (#any-of? @_call "belongs_to" "has_one" "has_many" "has_and_belongs_to_many" "attribute" "enum"
  "has_one_attached" "has_many_attached" "has_rich_text") (#set! outer))
((call !receiver method: (identifier) @_call arguments: (argument_list [(simple_symbol) (string)] @name @definition.property))
 (#match? @_call "^([cm]?attr(_reader|_writer|_accessor)?|class_attribute)$") (#set! unset))
((call !receiver method: (identifier) @_call arguments: (argument_list [(simple_symbol) (string)] @name @definition.property))
 (#match? @_call "^([cm]?attr(_writer|_accessor)|class_attribute)$") (#set! lends) (#set! spelled "{}="))

(assignment left: [
  (constant) @name
  (scope_resolution) @name
  (left_assignment_list (constant) @name)
]) @definition.constant
(operator_assignment left: (constant) @name) @definition.constant
((method name: (_) @_method body: (body_statement (assignment left: (instance_variable) @name) @definition.field))
 (#eq? @_method "initialize") (#set! member) (#set! weak))
((assignment left: (instance_variable) @name) @definition.property
 (#set! lends) (#set! member) (#set! sets) (#set! less "@"))
((assignment left: [(class_variable) (instance_variable) (global_variable)] @name) @definition.variable
 (#set! outer))

((call receiver: (constant) @_class block: (_) @local) (#any-of? @_class "Class" "Module" "Struct" "Data"))

((body_statement (identifier) @guard)
 (#any-of? @guard "private" "protected" "public" "module_function") (#set! applies section) (#set! only "method simple_symbol"))
((call !receiver method: (identifier) @guard arguments: (argument_list . ([(simple_symbol) (string)] @target ","?)+)) @statement
 (#match? @guard "^((private|public)(_class_method|_constant)?|protected|module_function)$") (#set! applies parent))
((singleton_class value: (_) @guard body: (_) @guarded) (#set! spelled "class << {}"))
((call !receiver method: (identifier) @guard block: (_) @guarded) (#any-of? @guard "class_methods" "included" "prepended"))
((call !receiver method: (identifier) @_call arguments: (argument_list (_) @guard) block: (_) @guarded) (#eq? @_call "with_options"))
; A condition bears on the branches after it too.
([(if condition: (_) @guard) (elsif condition: (_) @guard) (if_modifier condition: (_) @guard)] @guarded
 (#set! spelled "if {}"))
([(unless condition: (_) @guard) (unless_modifier condition: (_) @guard)] @guarded (#set! spelled "unless {}"))
(else "else" @guard) @guarded
((case value: (_) @guard) @guarded (#set! spelled "case {}"))
((when pattern: (_) @guard) @guarded (#set! spelled "when {}"))
