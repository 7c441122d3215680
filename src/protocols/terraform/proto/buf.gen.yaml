version: v2
plugins:
  - local: node_modules/.bin/protoc-gen-ts_proto
    out: .
    opt:
      - enumsAsLiterals=true
      - importSuffix=.ts
      - outputJsonMethods=false
      - outputPartialMethods=false
      - outputServices=false
      - unrecognizedEnum=false
