module Unit where

size :: Maybe Int -> Int
size (Just n) = n
