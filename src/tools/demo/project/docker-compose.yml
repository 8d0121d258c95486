services:
  db:
    image: postgres:17
