extends: table/default
