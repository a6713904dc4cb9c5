package lib.objects

name := input.metadata.name
