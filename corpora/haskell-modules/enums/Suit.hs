module Suit where

data Suit = Clubs | Diamonds | Hearts | Spades deriving (Eq, Show)
