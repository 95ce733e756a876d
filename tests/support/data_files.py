"""One file of each kind that is not a plain program."""

import json


def notebook(*sources, count=None, outputs=()):
    cells = [
        {
            "cell_type": "code",
            "execution_count": count,
            "outputs": list(outputs),
            "source": source.splitlines(keepends=True),
        }
        for source in sources
    ]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4}, indent=1)


FILES = {
    "ci.yml": """\
base: &base
  image: "naïve 🙂"
  retries: 3
jobs:
  test:
    <<: *base
    python: 1.10
    steps:
      - run: |
          make deps

      - {run: make, if: !Ref Ready}
  lint: *base
a.b: 1
a: {b: 2}
""",
    "k8s.yaml": """\
kind: Service
metadata: {name: web}
spec: {port: 80}
---
kind: Deployment
metadata: {name: web}
spec: {port: 81}
""",
    "helm.yaml": "spec:\n  replicas: {{ .Values.count }}\n{{- if .x }}\n  port: 1\n{{- end }}\n",
    "tsconfig.json": '{\n  // why\n  "options": {\n    "lib": ["a", "b",],\n"n": 1.50\n  }\n}\n',
    "package.json": '{"exports": {"import": "a", "default": "b"}, "bin": {"x": "1", "y": 1}}\n',
    "a.toml": """\
top.level = 1
[tool.ruff]
select = [
  "E",  # errors ]
]
[[bin]]
name = "a"
[[bin]]
name = '''b'''
[bin.env]
"x.y" = {z = 1}
[tool.ruff.lint]
fix = true
""",
    "setup.cfg": "[options]\nneeds =\n    attrs\n    # why\n    rich\nzip = no\n\n[b]\nzip: yes\n",
    ".env.local": 'export A="x"\nKEY="one\nB=two"\nC=3 # why\nD=a\'s\nE=b\'s\n',
    "a.properties": "! why\nserver.port = 80\nlist = a,\\\n   b\n",
    "a.md": """\
---
title: x
---
# Guide

## Linux

### Install

Run *this* and
then [that][r].

* one
* two

```sh
# Not a heading
```

Mac `os`
--------

### Install

Drag it.

[r]: https://example.org/a
""",
    "Makefile": """\
CC ?= cc # why
ifdef DEBUG
FLAGS = -g
endif
build check: a.o \\
    b.o
\t$(CC) -o app 'a  b'
ifdef STRIP
\tstrip app
endif

# Tidy up.
clean:
\trm app
define greet
a: b
endef
""",
    "Dockerfile.dev": """\
ARG V=1
FROM go:${V} AS builder
ENV A=1 \\
  # why
    B="x y"
RUN <<EOF
# kept
FROM nothing
EOF

FROM alpine
USER nobody
""",
    "a.sql": """\
CREATE TABLE IF NOT EXISTS public."Users" (
  id int, -- why
  key text DEFAULT 'a;b',
  email varchar(80),
  UNIQUE (email)
);
CREATE UNIQUE INDEX by_email ON "Users" (email);
CREATE OR REPLACE FUNCTION f(a int) RETURNS int AS $$
  SELECT a + 1;
$$ LANGUAGE sql;
CREATE TRIGGER t AFTER INSERT ON x BEGIN
  DELETE FROM y;
  DELETE FROM z;
END;
CREATE VIEW `v` AS SELECT 1;
ALTER TABLE "Users" ADD COLUMN age int;
""",
    "ms.sql": "CREATE PROC [dbo].[p] AS\nSELECT 1;\nSELECT 2;\nGO\nCREATE TABLE [t] ([a b] int)\n",
    "a.sh": """\
export PORT="$(port -n)"
ONCE=1 run
start() {
  local n=1
  if up; then echo "a  b" 2>log; fi
  cat <<EOF
 # kept
EOF
}
""",
    "deploy": "#!/usr/bin/env bash\nship() {\n  scp a b\n}\n",
    "a.bats": '@test "it adds" {\n  run add 1\n}\n',
    "a.tf": """\
resource "aws_s3_bucket" "logs" {
  tags = { a = 1, b = [1, 2] }
  versioning {
    enabled = true
  }
}
data "aws_ami" "base" {}
variable "region" { default = "eu" }
locals {
  name = "x"
}
module "net" {}
output "id" { value = 1 }
""",
    "n.ipynb": notebook("%%bash\nif [ x", "!pip install a\ndef f():\n    %time g()\n    return 1"),
    "a.vue": """\
<template>
  <p>{{ a }}</p>
</template>
<!-- <script>function gone() {}</script> -->
<script>
function first() { return 'a' }
</script>
<script setup lang="ts" generic="T extends A<B>">
function second(a: number) { return a }
</script>
<style>p { color: red }</style>
""",
}
