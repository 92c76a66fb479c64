version: v2
clean: true
inputs:
  - directory: ../../proto
    paths:
      - ../../proto/artel/document.proto
      - ../../proto/artel/socket.proto
      - ../../proto/artel/storage.proto
plugins:
  - local: protoc-gen-ts_proto
    out: src/gen
    strategy: all
    opt:
      - enumsAsLiterals=true
      - esModuleInterop=true
      - exportCommonSymbols=false
      - importSuffix=.js
      - oneof=unions-value
      - outputJsonMethods=false
      - outputPartialMethods=false
      - removeEnumPrefix=true
      - unrecognizedEnum=false
      - annotateFilesWithVersion=false
