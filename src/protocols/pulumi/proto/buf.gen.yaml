version: v2
plugins:
  - local: node_modules/.bin/protoc-gen-ts_proto
    out: .
    opt:
      - outputServices=generic-definitions
      - outputJsonMethods=false
      - useExactTypes=false
      - useMapType=true
      - stringEnums=true
      - enumsAsLiterals=true
      - unknownFields=true
      - exportCommonSymbols=false
      - importSuffix=.ts
