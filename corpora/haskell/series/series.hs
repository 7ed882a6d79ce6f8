-- | Power series as lazy lists, defined by their differential equations.
module Main (main) where

import Data.List (intercalate)
import Data.Ratio (denominator, numerator)

-- | The coefficients, lowest power first. The list never ends.
newtype Series a = Series [a]

instance Functor Series where
  fmap f (Series terms) = Series (map f terms)

-- | The antiderivative that has the given value at zero.
integral :: Fractional a => a -> Series a -> Series a
integral start (Series terms) = Series (start : zipWith (/) terms (iterate (+ 1) 1))

times :: Num a => Series a -> Series a -> Series a
times (Series left) (Series right) = Series (map coefficient [1 ..])
  where
    coefficient n = sum (zipWith (*) (reverse (take n left)) right)

exponential, sine, cosine :: Series Rational
exponential = integral 1 exponential
sine = integral 0 cosine
cosine = integral 1 (fmap negate sine)

-- | Sum the first twenty terms by Horner's rule.
at :: Double -> Series Rational -> Double
at x (Series terms) = foldr (\term rest -> fromRational term + x * rest) 0 (take 20 terms)

render :: Series Rational -> String
render (Series terms) = intercalate ", " (map fraction (take 6 terms))
  where
    fraction r
      | denominator r == 1 = show (numerator r)
      | otherwise = show (numerator r) ++ "/" ++ show (denominator r)

main :: IO ()
main = mapM_ report [("exp", exponential), ("sin", sine), ("sin cos", sine `times` cosine)]
  where
    report (name, series) = putStrLn (name ++ ": " ++ render series ++ "; at 1: " ++ show (at 1 series))
