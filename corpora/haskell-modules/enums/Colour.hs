module Colour where

data Colour = Red | Green | Blue deriving (Eq, Show)
