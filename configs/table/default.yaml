extends: table/0-demonstrations
model: {two_domains: true}
