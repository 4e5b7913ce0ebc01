description: What a production fleet may choose to insist on
runtime: nodejs
