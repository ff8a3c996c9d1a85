# `default` without a generator. Chats get plain sentences made from the catalogue.
generators: []
