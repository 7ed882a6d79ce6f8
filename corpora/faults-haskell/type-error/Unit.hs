module Unit where

total :: Int
total = '3'
