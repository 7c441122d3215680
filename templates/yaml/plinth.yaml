name: ${PROJECT}
description: A YAML program with a module that writes files, and needs no account
runtime: yaml

config:
  # To change it, run: plinth config set --path 'names[0]' Ada
  names:
    type: array
    items: { type: string }
    default: [world]

modules:
  greeting:
    source: ./greeting
    forEach: ${names}
    inputs:
      name: ${each.value}

# To see them, run: plinth stack output
outputs:
  greetings:
    fn::length: ${greeting}
