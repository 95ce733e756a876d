(block . (identifier) @name . (block_start)) @definition.block
; `dynamic "ingress"` makes `ingress` blocks, and goes by that name.
((block . (identifier) @keyword . [(string_lit) (identifier)] @name . (block_start)) @definition.block
 (#eq? @keyword "dynamic"))
(block . (identifier) @name . [(string_lit) (identifier)] @name . (block_start)) @definition.block
(block
  . (identifier) @name
  . [(string_lit) (identifier)] @name
  . [(string_lit) (identifier)] @name
  . (block_start)) @definition.block

(attribute . (identifier) @name) @definition.attribute
(object_elem key: (_) @name) @definition.attribute
