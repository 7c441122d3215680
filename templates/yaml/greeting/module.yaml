description: Writes a greeting to a file

inputs:
  name: { type: string }

resources:
  visitor:
    type: local:RandomId
    properties:
      byteLength: 4
  file:
    type: local:File
    properties:
      path: out/${pulumi.stack}/${name}.txt
      content: |
        Hello, ${name}! You are visitor ${visitor.hex}.

outputs:
  path: ${file.path}
