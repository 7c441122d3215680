name: ${PROJECT}
description: A TypeScript program that writes a file, and needs no account
runtime: plinth
