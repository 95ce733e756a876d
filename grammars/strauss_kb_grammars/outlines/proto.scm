(message (message_name) @name) @definition.message
(enum (enum_name) @name) @definition.enum
(enum_field . (identifier) @name) @definition.enumerator
(service (service_name) @name) @definition.service
(rpc (rpc_name) @name) @definition.method
((extend "extend" @word (full_ident) @name @word) @definition.extension (#set! weak))
(oneof (identifier) @name.optional) @definition.oneof
(field (identifier) @name) @definition.field
(map_field (identifier) @name) @definition.field
(oneof_field (identifier) @name) @definition.field
