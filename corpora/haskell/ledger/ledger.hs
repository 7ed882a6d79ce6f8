-- | Total a list of expenses by category, with a monoid and a map.
module Main (main) where

import Data.Either (partitionEithers)
import qualified Data.Map as Map
import Numeric (readFloat, showFFloat)

data Total = Total {entries :: !Int, amount :: !Double, largest :: !Double}

instance Semigroup Total where
  Total n a l <> Total m b k = Total (n + m) (a + b) (max l k)

instance Monoid Total where
  mempty = Total 0 0 0

expenses :: [String]
expenses =
  [ "food 12.50"
  , "travel 48"
  , "food 7.25"
  , "books plenty"
  , "books 31.90"
  , "travel 2.80"
  ]

parse :: String -> Either String (String, Total)
parse line = case words line of
  [category, text] | [(price, "")] <- readFloat text -> Right (category, Total 1 price price)
  _ -> Left ("cannot read: " ++ line)

describe :: String -> Total -> String
describe name total =
  unwords [name ++ ":", money amount, "in", show (entries total), "entries, at most", money largest]
  where
    money field = showFFloat (Just 2) (field total) ""

main :: IO ()
main = do
  let (faults, parsed) = partitionEithers (map parse expenses)
      totals = Map.fromListWith (<>) parsed
  mapM_ putStrLn faults
  mapM_ (putStrLn . uncurry describe) (Map.toList totals)
  putStrLn (describe "all" (mconcat (Map.elems totals)))
