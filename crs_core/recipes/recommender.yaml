# `default` without the generator. Chats get plain sentences made from the catalogue.
generator:
  enabled: false
